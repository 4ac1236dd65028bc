find_package(opentelemetry-cpp REQUIRED CONFIG COMPONENTS api sdk exporters_in_memory)
byname_test(tracing_test manual_examples byname::testing opentelemetry-cpp::trace
            opentelemetry-cpp::in_memory_span_exporter)
