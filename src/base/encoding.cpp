#include "base/encoding.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/checks.hpp"

namespace millpond {
namespace {

using Json = nlohmann::ordered_json;
static_assert(std::endian::native == std::endian::little, "arrays are stored as they lie");

enum class Arrays { whole, summarised };

template <class Numbers>
Json array_bytes(const Numbers& numbers, Arrays arrays) {
  const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()),
                               numbers.size() * sizeof *numbers.data());
  if (arrays == Arrays::summarised) return concat("crc32 ", crc32(bytes));
  return Json::binary({bytes.begin(), bytes.end()});
}

Json encode(const Value& value, Arrays arrays) {
  Json json;
  switch (value.type()) {
    case Value::Type::none:
      break;
    case Value::Type::flag:
      return value.flag();
    case Value::Type::integer:
      return value.integer();
    case Value::Type::number:
      return value.number();
    case Value::Type::text:
      return value.text();
    case Value::Type::matrix:
      json["$float64"] = array_bytes(value.matrix(), arrays);
      json["shape"] = Json::array({value.matrix().rows(), value.matrix().cols()});
      break;
    case Value::Type::integers:
      json["$int32"] = array_bytes(value.integers(), arrays);
      break;
    case Value::Type::list:
      json = Json::array();
      for (const Value& item : value.list()) json.push_back(encode(item, arrays));
      break;
    case Value::Type::map:
      json = Json::object();
      for (const auto& [key, item] : value.map()) json[key] = encode(item, arrays);
  }
  return json;
}

template <class Numbers>
Numbers filled(Numbers numbers, const Json::binary_t& bytes) {
  require(numbers.size() * sizeof *numbers.data() == bytes.size(), "an array has stray bytes");
  std::ranges::copy(bytes, reinterpret_cast<std::uint8_t*>(numbers.data()));
  return numbers;
}

Value decode(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List items;
    for (const Json& item : json) items.push_back(decode(item));
    return items;
  }
  require(json.is_object(), "bytes stand outside an array");
  if (json.contains("$int32")) {
    const auto& bytes = json["$int32"].get_binary();
    return filled(Integers(bytes.size() / sizeof(std::int32_t)), bytes);
  }
  if (json.contains("$float64")) {
    const auto& bytes = json["$float64"].get_binary();
    const Index rows = decode(json.at("shape").at(0)).integer();
    const Index cols = decode(json.at("shape").at(1)).integer();
    require(real(rows) * real(cols) * sizeof(double) == real(bytes.size()) &&
                std::max(rows, cols) <= std::max(std::ssize(bytes), limits::channels),
            "an array does not have its stated shape");
    return filled(Matrix::uninitialised(rows, cols), bytes);
  }
  Value::Map entries;
  for (const auto& [key, item] : json.items()) entries.emplace_back(key, decode(item));
  return entries;
}

/// The library's parser recurses and trusts stated lengths. This walk over the item heads does
/// neither, and refuses what could exhaust the parser's stack, memory or time.
void require_tame_cbor(std::string_view bytes) {
  enum Major { byte_string = 2, text_string, array, map, tag };
  constexpr std::uint64_t most_map_entries = 1000;
  std::vector<std::uint64_t> items_left{1};
  size_t at = 0;
  const auto take = [&](std::uint64_t count) {
    require(count <= bytes.size() - at, "it ends too soon");
    at += count;
    return bytes.substr(at - count, count);
  };
  while (!items_left.empty()) {
    if (items_left.back()-- == 0) {
      items_left.pop_back();
      continue;
    }
    const auto head = static_cast<std::uint8_t>(take(1)[0]);
    const int major = head >> 5;
    const int extra = head & 31;
    require(extra < 28 && major != tag, "it uses a tag or an indefinite length");
    std::uint64_t length = extra < 24 ? extra : 0;
    if (extra >= 24) {
      for (const unsigned char byte : take(1U << (extra - 24))) length = length << 8 | byte;
    }
    if (major == byte_string || major == text_string) take(length);
    if (major == array || major == map) {
      require(major == array || length <= most_map_entries, "a table in it is too long");
      items_left.push_back(major == map ? 2 * length : length);
      require(std::ssize(items_left) <= limits::nesting, "it is nested over ", limits::nesting,
              " deep");
    }
  }
}

}  // namespace

std::string to_cbor(const Value& value) {
  std::string bytes;
  Json::to_cbor(encode(value, Arrays::whole), bytes);
  return bytes;
}

Value from_cbor(std::string_view bytes) {
  require_tame_cbor(bytes);
  try {
    return decode(Json::from_cbor(bytes));
  } catch (const Json::exception& error) {
    refuse(error.what());
  }
}

std::string to_json(const Value& value) {
  return encode(value, Arrays::summarised).dump(2, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

std::uint32_t crc32(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < remainders.size(); ++byte) {
      std::uint32_t bits = byte;
      for (int i = 0; i < 8; ++i) bits = (bits >> 1) ^ ((bits & 1) * 0xEDB88320);
      remainders[byte] = bits;
    }
    return remainders;
  }();
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) crc = table[(crc ^ byte) & 255] ^ (crc >> 8);
  return ~crc;
}

}  // namespace millpond
