# Writes web_assets.hpp, with the stylesheet and the script of web/, into a folder. The modules are
# joined without their imports, so their top-level names must differ, and each comes after those
# that it imports. That way building needs no Node.js.
function(flopwatch_embed_web folder)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(modules dom address readout units colours table flame heat panel chart functions communication spans findings run
    comparison scaling history jobs main)
  list(TRANSFORM modules REPLACE ".+" "${web}/\\0.js")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules} ${web}/style.css)

  file(READ ${web}/style.css style)
  set(script "")
  foreach(module IN LISTS modules)
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" text "${text}")
    string(REPLACE "\nexport " "\n" text "${text}")
    string(APPEND script "R\"web(${text})web\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/web_assets.hpp @ONLY CONTENT [[
// Generated from web/.
#pragma once
inline constexpr const char* web_style = R"web(@style@)web";
inline constexpr const char* web_script = @script@;
]])
endfunction()
