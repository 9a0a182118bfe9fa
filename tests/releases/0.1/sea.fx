#include "sky.fxh"
