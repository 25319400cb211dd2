#pragma once
#include <stddef.h>

#define CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))

// Nothing here is shared between object files, because GNU ld for MinGW cannot link such counters.
namespace {
template <typename T, size_t Capacity> class Stack {
public:
  bool push(T item) {
    if (size_ == Capacity)
      return false;
    items_[size_++] = item;
    return true;
  }
  T pop() { return size_ > 0 ? items_[--size_] : T(); }
  size_t size() const { return size_; }

private:
  T items_[Capacity] = {};
  size_t size_ = 0;
};
} // namespace

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

static inline int never_used(int n) { return n * 3; }

int evaluate(const char *text);
int primes_below(int limit);
int total_area(int count);
int orphan(int n);
