#include "lang/plan/plan.hpp"
