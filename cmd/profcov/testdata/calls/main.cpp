// Indirect calls of each kind, to targets in this file and in other.cpp. No two targets have the same count.
#include "calls.h"

struct Near : Shape {
  int area() override { return sink + 1; }
};
int nearStep(int n) { return n * sink; }
int rareStep(int n) { return n ^ sink; }
Task nearTask(int) { co_return; }

__attribute__((noinline)) int measure(Shape *shape) { return shape->area(); }

static inline int apply(Step step) { return step(1); }

__attribute__((noinline)) int applyBoth(Step first, Step second) {
  int sum = apply(first);
  return sum + second(2);
}

template <int> __attribute__((noinline)) void drive(Start start) {
  auto handle = start(1).handle;
  handle.resume();
  handle.destroy();
}

int main() {
  Shape *near = new Near, *far = farShape();
  for (int i = 0; i < 10000; i++) measure(i % 10 < 7 ? near : far);
  for (int i = 0; i < 11000; i++) {
    Step other = i % 4 ? nearStep : farStaticStep();
    applyBoth(i % 50 ? nearStep : rareStep, i % 5 ? farStep : other);
  }
  for (int i = 0; i < 12000; i++) drive<0>(nearTask);
  for (int i = 0; i < 13000; i++) drive<1>(farExternalTask());
  for (int i = 0; i < 14000; i++) drive<2>(farStaticTask());
}
