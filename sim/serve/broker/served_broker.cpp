#include "sim/serve/broker/served_broker.hpp"
