#ifndef LEAP_H
#define LEAP_H

int is_leap(int year);

#endif
