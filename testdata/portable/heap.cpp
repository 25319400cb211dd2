// Allocations that are cold or not by their callers, through inlined functions and a coroutine.
#include <coroutine>
#include <ctime>
#include <vector>

// The profiler reads this clock, so an allocation can grow old without a wait.
static time_t now = 1;
extern "C" __attribute__((no_instrument_function)) int clock_gettime(clockid_t, timespec *time) noexcept {
  *time = {now, 0};
  return 0;
}

__attribute__((always_inline)) static inline char *allocate(int size) { return new char[size]; }
__attribute__((noinline)) char *buffer(int size) { return allocate(size); }
__attribute__((noinline)) char *padded(int size) { return buffer(size + 8); }
__attribute__((noinline)) char *archive() { return padded(4096); }

__attribute__((noinline)) void scratch() {
  volatile char *p = padded(56);
  for (int i = 0; i < 100; i++) p[0] = 1;
  delete[] p;
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Task collect(int n) {
  std::vector<char *> all;
  for (int i = 0; i < n; i++) {
    all.push_back(buffer(16));
    co_await std::suspend_always{};
  }
  for (char *p : all) delete[] p;
}

__attribute__((noinline)) void drive(Task (*start)(int)) {
  auto handle = start(9).handle;
  while (!handle.done()) handle.resume();
  handle.destroy();
}

int main() {
  char *kept = archive();
  for (int i = 0; i < 1000; i++) scratch(), drive(collect);
  now += 300;
  delete[] kept;
}
