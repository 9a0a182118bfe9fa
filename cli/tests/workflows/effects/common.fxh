#ifndef STRENGTH
#define STRENGTH 1
#endif
