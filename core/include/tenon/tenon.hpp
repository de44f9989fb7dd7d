// All of Tenon's portable API.
#pragma once

#include <tenon/engine.hpp>
#include <tenon/error.hpp>
#include <tenon/typed_kernel.hpp>
