# The command line comes last, and uses every other library.
get_property(libraries GLOBAL PROPERTY HLOTOOL_LIBRARIES)
hlotool_library(cli USES ${libraries} ALONE arguments.cc log.cc)
target_link_libraries(hlotool_cli PRIVATE CLI11::CLI11 hlotool_spdlog)
set_source_files_properties(program.cc PROPERTIES
  COMPILE_DEFINITIONS HLOTOOL_VERSION="${PROJECT_VERSION}")

add_executable(hlotool main.cc)
target_link_libraries(hlotool PRIVATE hlotool_cli)
set_target_properties(hlotool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS hlotool)
if(SKBUILD)
  install(TARGETS hlotool DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
endif()

# Loading shared libraries takes longer than reading a small module does.
if(HLOTOOL_STATIC AND NOT HLOTOOL_SANITIZE AND NOT HLOTOOL_NEEDS_SHARED)
  include(CheckCXXSourceRuns)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  set(CMAKE_REQUIRED_LIBRARIES Threads::Threads)
  check_cxx_source_runs("
    #include <thread>
    int main() { std::thread([] { try { throw 0; } catch (int) {} }).join(); }"
    HLOTOOL_STATIC_LINK_WORKS)
  if(HLOTOOL_STATIC_LINK_WORKS)
    target_link_options(hlotool PRIVATE -static LINKER:--gc-sections)
  endif()
endif()

# The binary describes itself, so these cannot fall behind its options.
set(generated ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET hlotool POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND hlotool generate man -o ${generated}/hlotool.1
  COMMAND hlotool generate bash -o ${generated}/hlotool
  COMMAND hlotool generate zsh -o ${generated}/_hlotool)
install(FILES ${generated}/hlotool.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/hlotool DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_hlotool DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
