#pragma once

#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "millpond/base/matrix.hpp"

// Bad input, a damaged model file included, throws std::invalid_argument. A file that cannot be
// read or written throws std::filesystem::filesystem_error. The types here refine those.

namespace millpond {

/// A setting of the wrong type, such as text where a number belongs.
struct WrongType : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// The numbers at hand admit no answer, as when states overflow.
struct NumericalFailure : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// The `normal` solver met a singular matrix.
struct SingularSystem : NumericalFailure {
  using NumericalFailure::NumericalFailure;
};

/// A job that cannot fit in memory. Thrown before the memory is touched.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::string message)
      : message_(std::make_shared<const std::string>(std::move(message))) {}
  const char* what() const noexcept override { return message_->c_str(); }

 private:
  std::shared_ptr<const std::string> message_;
};

/// A forecast became non-finite, or went a million training deviations from the data.
class Diverged : public std::runtime_error {
 public:
  explicit Diverged(Matrix partial)
      : std::runtime_error("the forecast blew up at step " + std::to_string(partial.rows()) +
                           " (counting from 0); try a larger ridge, some training noise or a "
                           "bounded activation"),
        partial_(std::make_shared<const Matrix>(std::move(partial))) {}

  /// The first bad row, counting from 0.
  Index step() const { return partial_->rows(); }
  /// The rows before it.
  const Matrix& partial() const { return *partial_; }

 private:
  std::shared_ptr<const Matrix> partial_;
};

}  // namespace millpond
