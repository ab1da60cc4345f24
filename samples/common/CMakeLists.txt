add_library(sample_canvas STATIC canvas.c)
target_include_directories(sample_canvas PUBLIC .)
target_link_libraries(sample_canvas PUBLIC OpenCL::OpenCL)

add_library(sample_fractal STATIC fractal.c)
target_link_libraries(sample_fractal PUBLIC sample_canvas clpack::clpack)
