#pragma once

// Lets a `byname::Client` be made from a `grpc::Channel`: link byname::grpc_channel.

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <byname/client.hpp>
