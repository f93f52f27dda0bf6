#include <cstdlib>
#include <new>

#include "support.hpp"

namespace {
thread_local millpond::Index allocation_count = 0;
}

millpond::Index millpond::testing::allocations() { return allocation_count; }

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++allocation_count;
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
