#include "operators/execute.hpp"
