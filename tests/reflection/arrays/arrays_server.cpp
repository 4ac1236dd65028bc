#include <byname/byname.hpp>

#include "arrays_service.hpp"

int main(int argc, char** argv) {
  byname::Registry registry;
  expose_arrays_services(registry);
  return byname::serve(registry, argc, argv);
}
