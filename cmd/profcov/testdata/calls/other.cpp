// Targets that are not in the file of their callers.
#include "calls.h"

volatile int sink;

struct Far : Shape {
  int area() override { return sink + 2; }
};
Shape *farShape() { return new Far; }

int farStep(int n) { return n + sink; }

static int staticStep(int n) { return n - sink; }
Step farStaticStep() { return staticStep; }

Task farTask(int) { co_return; }
static Task staticTask(int) { co_return; }

#ifdef WRAP_COROUTINES
Task startFarTask(int n) { return farTask(n); }
static Task startStaticTask(int n) { return staticTask(n); }
Start farExternalTask() { return startFarTask; }
Start farStaticTask() { return startStaticTask; }
#else
Start farExternalTask() { return farTask; }
Start farStaticTask() { return staticTask; }
#endif
