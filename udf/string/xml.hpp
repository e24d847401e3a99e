#pragma once

#include <pugixml.hpp>

#include <string_view>

namespace trotter {

/// Parses `xml`, keeping its white space. With `drop_prefixes` an element `dc:title` becomes `title`, as Java's XPath
/// sees it when namespaces are ignored.
pugi::xml_parse_result load_xml(std::string_view xml, bool drop_prefixes, pugi::xml_document& document);

}  // namespace trotter
