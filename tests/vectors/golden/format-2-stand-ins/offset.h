#ifndef OFFSET
  #define OFFSET 100
#endif
