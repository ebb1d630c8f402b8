// The `input` service.

#ifndef RUNTIME_INPUT_H
#define RUNTIME_INPUT_H

#include "runtime/runtime.h"

extern const runtime_module input_module;

#endif
