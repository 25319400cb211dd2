#include "leap.h"

int main(void) { return is_leap(2023) + is_leap(1900); }
