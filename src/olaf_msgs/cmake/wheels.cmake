# Building against ROS 2 from PyPI. None of this has any effect on a ROS install.

if(SKBUILD)
  # pip keeps the build requirements in a temporary prefix of its own.
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -c
            "import ament_package, pathlib; print(pathlib.Path(ament_package.__file__).parents[4])"
    OUTPUT_VARIABLE ros_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(PREPEND CMAKE_PREFIX_PATH "${ros_prefix}")
  set(ENV{AMENT_PREFIX_PATH} "${ros_prefix}")
  set(PYTHON_INSTALL_DIR "${SKBUILD_PLATLIB_DIR}" CACHE INTERNAL "")
endif()

if(SKBUILD_STATE STREQUAL "editable")
  # Packages are looked for at each start, so that a new file or package needs no rebuild.
  get_filename_component(sources "${PROJECT_SOURCE_DIR}" DIRECTORY)
  file(WRITE "${PROJECT_BINARY_DIR}/olaf_workspace.pth"
       "import os, sys; sys.path += sorted(entry.path for entry in os.scandir(r'${sources}'))\n")
  install(FILES "${PROJECT_BINARY_DIR}/olaf_workspace.pth" DESTINATION "${SKBUILD_PLATLIB_DIR}")
endif()

# The wheels' Python targets name include folders of the machine that built them.
function(drop_missing_include_folders)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    set(present "")
    foreach(folder IN LISTS folders)
      if(EXISTS "${folder}")
        list(APPEND present "${folder}")
      endif()
    endforeach()
    set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${present}")
  endforeach()
endfunction()
cmake_language(DEFER CALL drop_missing_include_folders)
