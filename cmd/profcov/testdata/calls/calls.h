// What main.cpp and other.cpp share.
#include <coroutine>

struct Shape {
  virtual int area() = 0;
};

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

using Step = int (*)(int);
using Start = Task (*)(int);

extern volatile int sink;

Shape *farShape();
int farStep(int);
Step farStaticStep();
Start farExternalTask();
Start farStaticTask();
