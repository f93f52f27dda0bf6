#pragma once

#include <memory>

namespace millpond {

/// A value whose type a header need only name. A copy is a copy of the value.
template <class Inner>
class Boxed {
 public:
  explicit Boxed(Inner inner)
      : copy_([](const Inner& other) { return std::make_shared<Inner>(other); }),
        inner_(std::make_shared<Inner>(std::move(inner))) {}
  Boxed(const Boxed& other) : copy_(other.copy_), inner_(copy_(*other.inner_)) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    inner_ = std::move(other.inner_);
    return *this;
  }

  Inner& operator*() { return *inner_; }
  const Inner& operator*() const { return *inner_; }
  Inner* operator->() { return inner_.get(); }
  const Inner* operator->() const { return inner_.get(); }

 private:
  std::shared_ptr<Inner> (*copy_)(const Inner&);
  std::shared_ptr<Inner> inner_;
};

}  // namespace millpond
