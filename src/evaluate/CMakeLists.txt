hlotool_library(evaluate USES hlotool_rewrite hlotool_tensor ALONE factorizations.cc)

# Only these two may include Eigen, which is slow to compile.
set_source_files_properties(factorizations.cc matrix_product.cc PROPERTIES COMPILE_OPTIONS
  "-isystem$<JOIN:$<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>,;-isystem>")

# These loops vectorize only if nothing waits for errno or a floating-point trap.
set_source_files_properties(
  binary.cc compare.cc convert.cc elementwise.cc reduce.cc unary.cc
  PROPERTIES COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3;-fno-math-errno;-fno-trapping-math>"
  SKIP_PRECOMPILE_HEADERS ON)

# A fused multiply and add would round otherwise on the processors that have it.
set_source_files_properties(wide_product.cc PROPERTIES
  COMPILE_OPTIONS "-ffp-contract=off;$<$<NOT:$<CONFIG:Debug>>:-O3>" SKIP_PRECOMPILE_HEADERS ON)
