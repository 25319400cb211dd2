// The operators through which LLVM passes MemProf's hints to an allocator. These print the hint.
#include <cstdint>
#include <cstdio>
#include <new>

// A hint runs from 0 for the coldest memory to 255 for the hottest.
enum class __hot_cold_t : std::uint8_t {};

void *operator new(std::size_t size, __hot_cold_t hint) {
  std::printf("%zu bytes: %s\n", size, static_cast<int>(hint) < 128 ? "cold" : "not cold");
  return operator new(size);
}

void *operator new[](std::size_t size, __hot_cold_t hint) { return operator new(size, hint); }
