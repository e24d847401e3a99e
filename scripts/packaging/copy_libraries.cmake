# Runs at install time: puts the libraries that came from the environment with the program.

cmake_policy(VERSION 3.28...4.4)
include(${here}/search_path.cmake)
set_search_path("$ORIGIN/lib")

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${program} MODULES ${modules} RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library IN LISTS libraries)
  cmake_path(IS_PREFIX environment ${library} NORMALIZE is_ours)
  if(is_ours)
    cmake_path(GET library FILENAME name)
    file(REAL_PATH ${library} library)
    file(INSTALL ${library} DESTINATION ${CMAKE_INSTALL_PREFIX}/${home}/lib RENAME ${name} MESSAGE_NEVER)
  endif()
endforeach()

# libstdc++ looks for time zones near itself, and the ORC library is sent to the same place.
file(INSTALL ${environment}/share/zoneinfo DESTINATION ${CMAKE_INSTALL_PREFIX}/${home}/share MESSAGE_NEVER)
