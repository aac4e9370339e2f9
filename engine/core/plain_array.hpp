#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace brokersim {

/// A vector of plain data that grows by realloc(). That moves the pages of a large block instead of
/// copying them, so growing never needs room for two copies of the contents.
template <typename T>
class PlainArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t index) { return items_.get()[index]; }
  const T& operator[](std::size_t index) const { return items_.get()[index]; }

  void emplace_back() {
    if (size_ == capacity_) grow();
    std::construct_at(items_.get() + size_++);
  }

 private:
  struct Free {
    void operator()(T* items) const { std::free(static_cast<void*>(items)); }
  };

  void grow() {
    const std::size_t capacity = 2 * capacity_ + 16;
    T* const old = items_.release();
    T* const moved = static_cast<T*>(std::realloc(static_cast<void*>(old), capacity * sizeof(T)));
    items_.reset(moved != nullptr ? moved : old);
    if (moved == nullptr) throw std::bad_alloc();
    capacity_ = capacity;
  }

  std::unique_ptr<T, Free> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace brokersim
