#include "stack.h"

static int apply(char op, int left, int right) {
  switch (op) {
  case '+':
    return left + right;
  case '-':
    return left - right;
  case '*':
    return left * right;
  case '/':
    return right != 0 ? left / right : 0;
  default:
    return -1;
  }
}

int evaluate(const char *text) {
  Stack<int, 4> values;
  for (; *text; text++) {
    if (*text == ' ')
      continue;
    if (is_digit(*text)) {
      if (!values.push(*text - '0'))
        return -1;
      continue;
    }
    int right = values.pop(), left = values.pop();
    values.push(apply(*text, left, right));
  }
  int result = values.pop();
  return CLAMP(result, -100, 100);
}
