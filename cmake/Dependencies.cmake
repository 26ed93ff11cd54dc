# Third-party libraries. Start-up is a good part of a run on even a large model, so each one is
# used as headers or as an archive where the system offers that.

find_package(Threads REQUIRED)

# Names every missing library at once, by its package: pip shows its users little else of a failed build.
set(missing_packages "")
macro(hlotool_need name debian_package)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

hlotool_need(absl libabsl-dev)
hlotool_need(CLI11 libcli11-dev)
hlotool_need(Eigen3 libeigen3-dev NO_MODULE)
hlotool_need(FastFloat libfast-float-dev)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
if(NOT FLATBUFFERS_INCLUDE_DIR)
  list(APPEND missing_packages libflatbuffers-dev)
endif()
hlotool_need(fmt libfmt-dev)
hlotool_need(nlohmann_json nlohmann-json3-dev)
# Releases from 22 on name their Abseil libraries only in a package file, which Debian's 3.21 lacks.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  hlotool_need(Protobuf libprotobuf-dev MODULE)
endif()
if(NOT TARGET protobuf::protoc)
  list(APPEND missing_packages protobuf-compiler)
endif()
hlotool_need(spdlog libspdlog-dev)
hlotool_need(tomlplusplus libtomlplusplus-dev)
hlotool_need(ZLIB zlib1g-dev)
if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "Building hlotool needs libraries that this system lacks. On Debian and Ubuntu:\n"
                      "  sudo apt-get install ${missing_packages}\n")
endif()

# Points an imported shared library at the archive beside it. Records in HLOTOOL_NEEDS_SHARED that
# there is none.
function(hlotool_prefer_archive target)
  get_target_property(type ${target} TYPE)
  if(NOT HLOTOOL_STATIC OR NOT type MATCHES "SHARED_LIBRARY|UNKNOWN_LIBRARY")
    return()
  endif()
  get_target_property(location ${target} LOCATION)
  string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${location}")
  if(NOT archive MATCHES "\\.a$" OR NOT EXISTS "${archive}")
    set(HLOTOOL_NEEDS_SHARED ON PARENT_SCOPE)
    return()
  endif()
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${archive}")
  get_target_property(configurations ${target} IMPORTED_CONFIGURATIONS)
  if(configurations)
    foreach(configuration IN LISTS configurations)
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION_${configuration} "${archive}")
    endforeach()
  endif()
endfunction()

get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "^(absl::|ZLIB::|protobuf::libprotobuf$)")
foreach(target IN LISTS imported)
  hlotool_prefer_archive(${target})
endforeach()

# Headers alone: src/base/format.cc compiles fmt once, and the rest calls it through format.h.
add_library(hlotool_fmt INTERFACE)
target_include_directories(hlotool_fmt SYSTEM INTERFACE
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(hlotool_flatbuffers INTERFACE)
target_include_directories(hlotool_flatbuffers SYSTEM INTERFACE ${FLATBUFFERS_INCLUDE_DIR})

add_library(hlotool_spdlog INTERFACE)
target_include_directories(hlotool_spdlog SYSTEM INTERFACE
  $<TARGET_PROPERTY:spdlog::spdlog_header_only,INTERFACE_INCLUDE_DIRECTORIES>)

add_library(hlotool_tomlplusplus INTERFACE)
target_include_directories(hlotool_tomlplusplus SYSTEM INTERFACE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
