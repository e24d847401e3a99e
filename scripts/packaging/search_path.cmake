cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
set(prefix $ENV{DESTDIR}${prefix})

# Where the installed program and its modules look for libraries.
function(set_search_path folder)
  foreach(built IN LISTS program modules)
    cmake_path(GET built FILENAME name)
    file(RPATH_SET FILE ${prefix}/${home}/${name} NEW_RPATH ${folder})
  endforeach()
endfunction()
