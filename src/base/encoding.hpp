#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "millpond/base/value.hpp"

namespace millpond {

/// An array becomes a map: {"$float64": bytes, "shape": [rows, cols]} or {"$int32": bytes}, with
/// little-endian bytes in row-major order.
std::string to_cbor(const Value& value);

/// Safe on any bytes: throws std::invalid_argument at what `to_cbor` would not write, and at
/// nesting past limits::nesting.
Value from_cbor(std::string_view bytes);

/// Indented JSON for people to read and for programs to compare. An array becomes its shape and
/// its checksum.
std::string to_json(const Value& value);

/// The CRC-32 of zlib and PNG.
std::uint32_t crc32(std::string_view bytes);

}  // namespace millpond
