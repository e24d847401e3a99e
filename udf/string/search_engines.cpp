#include "udf/string/search_engines.hpp"

#include <string>
#include <unordered_map>
#include <unordered_set>

namespace trotter {
namespace {

using Text = std::string_view;

struct Engine {
  Text name;
  /// With a space between each and the next.
  Text hosts;
};

// The names are spelt as piggybank gives them, slips and stray spaces too, because reports are keyed by them.
// clang-format off
constexpr Engine engines[] = {
    {"AOL Search", "aolsearch.aol.com"}, {"AOL UK", "search.aol.co.uk"}, {"Abacho", "abacho.com"},
    {"Alice.it", "alice.it"}, {"AllTheWeb", "alltheweb.com"}, {"Altavista", "altavista.com"},
    {"Altavista UK", "uk.altavista.com"}, {"Ask UK", "uk.ask.com"}, {"Ask dot com", "ask.com"},
    {"BBC Search", "search.bbc.co.uk"}, {"Bing", "bing.com ssl.bing.com"}, {"Bing Brazil", "br.bing.com"},
    {"Bing China", "cn.bing.com"}, {"Bing Hong Kong", "hk.bing.com"}, {"Bing Italy", "it.bing.com"},
    {"Bing Netherlands", "be.bing.com"}, {"Bing New Zeland", "nz.bing.com"}, {"Bing UK", "uk.bing.com"},
    {"Blueyonder", "blueyonder.co.uk"}, {"Categorico IT", "categorico.it"}, {"Conduit", "search.conduit.com"},
    {"Cuil", "cuil.com"}, {"Excite", "excite.com"}, {"Excite IT", "excite.it"}, {"Fastweb IT", "fastweb.it"},
    {"Feedster", "feedster.com"}, {"Fireball DE", "suche.fireball.de"}, {"Godado", "godado.com"},
    {"Godado (IT)", "godado.it"}, {"Google", "google.com"}, {"Google Blogsearch", "blogsearch.google.com"},
    {"HotBot", "hotbot.com"}, {"ICQ dot com", "search.icq.com"}, {"IceRocket", "blogs.icerocket.com"},
    {"Ithaki", "ithaki.net"}, {"Kataweb IT", "kataweb.it"}, {"Libero IT", "libero.it"}, {"Live.com", "search.live.com"},
    {"Lycos", "search.lycos.com"}, {"Lycos ES", "buscador.lycos.es"}, {"Lycos IT", "lycos.it"},
    {"Lycos UK", "search.lycos.co.uk"}, {"MSN", "search.msn.com"}, {"MSN Arabia", "search.arabia.msn.com"},
    {"MSN Prodigy", "search.prodigy.msn.com"}, {"MSN UK", "search.msn.co.uk"}, {"Mamma", "mamma.com"},
    {"Megasearching", "megasearching.net"}, {"Mirago UK", "mirago.co.uk"}, {"My Web Search", "search.mywebsearch.com"},
    {"MyWay", "search.myway.com"}, {"NTLWorld", "search.ntlworld.com"}, {"Netscape", "netscape.com"},
    {"Orange ES", "busca.orange.es"}, {"Orange Search", "search.orange.co.uk"}, {"Ozu ES", "buscar.ozu.es"},
    {"Simpatico IT", "simpatico.ws"}, {"Soso", "soso.com"}, {"Starware", "as.starware.com"},
    {"Suche DE", "suche.web.de"}, {"Sweetim", "search.sweetim.com"}, {"T-Online", "suche.t-online.de"},
    {"Technorati", "technorati.com"}, {"Terra ES", "buscador.terra.es"}, {"Tesco Search", "tesco.net"},
    {"TheSpider IT", "thespider.it"}, {"Tiscali UK", "tiscali.co.uk"}, {"Virgin Search", "gps.virgin.net"},
    {"VirginMedia", "search.virginmedia.com"}, {"Yahoo Japan", "search.yahoo.co.jp"}, {"Yahoo!", "search.yahoo.com"},
    {"Yahoo! Japan", "search.yahoo.jp"}, {"Yahoo! UK", "uk.search.yahoo.com"}, {"ilMotore", "ilmotore.com"},
};

/// What follows "Google " in the name, and "google." in the host.
constexpr Engine google_sites[] = {
    {"", "com.co com.qa"}, {"  South Africa ", "co.za"}, {"Afghanistan", "af com.af"}, {"American Samoa", "as"},
    {"Andorra", "ad"}, {"Anguilla", "com.ai off.ai"}, {"Antiqua and Barbuda", "ag com.ag"}, {"Argentina", "com.ar"},
    {"Armenia", "am"}, {"Australia", "com.au"}, {"Austria", "at"}, {"Azerbaijan", "az"}, {"Azerbaijan ", "com.az"},
    {"Bahamas", "bs com.bs"}, {"Bahrain", "com.bh"}, {"Bangladesh", "com.bd"}, {"Belgium", "be"},
    {"Belize", "bz com.bz"}, {"Bolivia", "bo"}, {"Bolivia ", "com.bo"}, {"Bosnia and Herzegovina", "ba"},
    {"Botswana", "co.bw"}, {"Brazil", "com.br"}, {"British Virgin Islands", "vg"}, {"Brunei Darussalam", "com.bn"},
    {"Bulgaria", "bg"}, {"Burundi", "bi co.bi com.bi"}, {"Cambodia", "com.kh"}, {"Canada", "ca"}, {"Chile", "cl"},
    {"China", "cn com.cn"}, {"Cocos Islands", "cc"}, {"Cook Islands", "co.ck"}, {"Costa Rica", "co.cr"},
    {"Cote dIvoire", "ci"}, {"Croatia", "com.hr hr"}, {"Cuba", "com.cu"}, {"Czech Rep", "cz"},
    {"Dem Rep of Congo", "cd"}, {"Djubouti", "dj"}, {"Dominican Rep", "com.do"}, {"East Timor", "tp"},
    {"Ecuador", "com.ec ec"}, {"Egypt", "com.eg"}, {"El Savador", "com.sv"}, {"Estonia", "ee"}, {"Ethiopia", "com.et"},
    {"Fiji", "com.fj"}, {"Finland", "fi"}, {"France", "fr"}, {"French Guiana", "gf"}, {"Gambia", "gm"},
    {"Georgia", "com.ge ge"}, {"Germany", "de"}, {"Ghana", "com.gh"}, {"Gibraltar", "com.gi"}, {"Greece", "com.gr gr"},
    {"Greenland", "co.gl com.gl gl"}, {"Grenada", "gd"}, {"Guadeloupe", "com.gp gp"}, {"Guatemala", "com.gt"},
    {"Guernsey", "co.gg gg"}, {"Guyana", "co.gy com.gy gy"}, {"Haiti", "ht"}, {"Honduras", "com.hn hn"},
    {"Hong Kong", "com.hk hk"}, {"Hungary", "hu"}, {"Hungary ", "co.hu"}, {"Iceland", "is"}, {"India", "co.in in"},
    {"Indonesia", "co.id"}, {"Ireland", "ie"}, {"Isle of Man", "co.im im"}, {"Israel", "co.il"}, {"Italy", "co.it it"},
    {"Ivory Coast", "co.ci"}, {"Jamaica", "com.jm"}, {"Japan", "co.jp jp"}, {"Jersey", "co.je je"},
    {"Jordan", "com.jo jo"}, {"Kazakhstan", "com.kz kz"}, {"Kenya", "co.ke"}, {"Kiribati", "com.ki ki"},
    {"Kyrgyzstan", "com.kg kg"}, {"Laos", "la"}, {"Latvia", "com.lv lv"}, {"Lesotho", "co.ls"}, {"Libya", "com.ly"},
    {"Liechtenstein", "li"}, {"Lithuania", "lt"}, {"Luxembourg", "lu"}, {"Malawi", "co.mw com.mw mw"},
    {"Malaysia", "com.my"}, {"Maldives", "mv"}, {"Malta", "com.mt"}, {"Mauritius", "co.mu com.mu mu"},
    {"Mexico", "com.mx"}, {"Micronesia", "fm"}, {"Moldova", "md"}, {"Mongolia", "mn"}, {"Montserrat", "ms"},
    {"Morocco", "co.ma ma"}, {"Namibia", "com.na"}, {"Nauru", "com.nr nr"}, {"Nepal", "com.np"}, {"Netherlands", "nl"},
    {"New Zeland", "co.nz"}, {"Nicaragua", "com.ni"}, {"Nigeria", "com.ng"}, {"Niue", "nu"},
    {"Norfolk Island", "com.nf nf"}, {"Norway", "no"}, {"Oman", "com.om"}, {"Pakistan", "com.pk pk"},
    {"Panama", "com.pa"}, {"Paraguay", "com.py"}, {"Peru", "com.pe"}, {"Philipines", "com.ph ph"},
    {"Pitcairn Islands", "co.pn pn"}, {"Poland", "com.pl pl"}, {"Portugal", "com.pt pt"}, {"Puerto Rico", "com.pr pr"},
    {"Rep of Congo", "cg"}, {"Romania", "ro"}, {"Russia", "com.ru ru"}, {"Rwanda", "rw"}, {"Saint Helena", "sh"},
    {"Samoa", "com.ws ws"}, {"San Marino", "sm"}, {"Sao Tome ", "st"}, {"Saudi Arabia", "com.sa"}, {"Senegal", "sn"},
    {"Seychelles", "com.sc sc"}, {"Singapore", "com.sg sg"}, {"Slovakia", "sk"}, {"Slovenia", "si"},
    {"Solomon Islands", "com.sb"}, {"South Korea", "co.kr"}, {"Spain", "es"}, {"Sri Lanka", "com.lk lk"},
    {"Suriname", "sr"}, {"Sweden", "se"}, {"Switzerland", "ch"}, {"Taiwan", "com.tw tw"}, {"Tajikistan", "com.tj"},
    {"Thailand", "co.th"}, {"Tokelau", "tk"}, {"Tonga", "to"}, {"Trinidad and Tobago", "co.tt com.tt tt"},
    {"Turkey", "com.tr"}, {"Turkmenistan", "tm"}, {"Tuvalu", "tv"}, {"UK", "co.uk"}, {"US", "us"},
    {"US Virgin Islands", "co.vi com.vi"}, {"Uganda", "co.ug ug"}, {"United Arab Emirates", "ae"},
    {"Uruguay", "com.uy"}, {"Uzbekistan", "co.uz uz"}, {"Uzbekistan ", "com.uz"}, {"Vanuatu", "vu"},
    {"Venezuela", "co.ve com.ve"}, {"Vietnam", "com.vn vn"}, {"Zambia", "co.zm"}, {"Zimbabwe", "co.zw"},
    {"dot biz", "biz"}, {"dot info", "info"}, {"dot jobs", "jobs"}, {"dot mobi", "mobi"}, {"dot net", "net"},
};

constexpr Text hosts_with_terms_in_query =
    "alltheweb.com altavista.com aolsearch.aol.com arianna.libero.it as.starware.com ask.com blogs.icerocket.com "
    "blueyonder.co.uk busca.orange.es buscador.lycos.es buscador.terra.es buscar.ozu.es categorico.it "
    "cerca.lycos.it cuil.com excite.it godado.com godado.it gps.virgin.net hotbot.com ilmotore.com it.altavista.com "
    "ithaki.net libero.it lycos.es lycos.it mamma.com megasearching.net mirago.co.uk netscape.com ozu.es "
    "ricerca.alice.it search.aol.co.uk search.bbc.co.uk search.conduit.com search.icq.com search.live.com "
    "search.lycos.co.uk search.lycos.com search.msn.co.uk search.msn.com search.myway.com search.mywebsearch.com "
    "search.ntlworld.com search.orange.co.uk search.sweetim.com search.virginmedia.com simpatico.ws soso.com "
    "suche.fireball.de suche.web.de terra.es tesco.net thespider.it tiscali.co.uk uk.altavista.com uk.ask.com ";
// clang-format on

void for_each_word(Text words, auto visit) {
  while (!words.empty()) {
    const Text word = words.substr(0, words.find(' '));
    visit(word);
    words.remove_prefix(word.size() + (word.size() < words.size()));
  }
}

struct TextHash : std::hash<Text> {
  using is_transparent = void;
};

}  // namespace

std::optional<Text> search_engine_name(Text host) {
  static const auto names = [] {
    std::unordered_map<std::string, std::string, TextHash, std::equal_to<>> by_host;
    for (const Engine& engine : engines) {
      for_each_word(engine.hosts, [&](Text known) { by_host.emplace(known, engine.name); });
    }
    for (const Engine& site : google_sites) {
      for_each_word(site.hosts, [&](Text domain) {
        by_host.emplace("google." + std::string{domain}, "Google " + std::string{site.name});
      });
    }
    return by_host;
  }();
  const auto found = names.find(host);
  return found == names.end() ? std::nullopt : std::optional<Text>{found->second};
}

bool has_terms_in_query(Text host) {
  static const auto hosts = [] {
    std::unordered_set<Text> known;
    for_each_word(hosts_with_terms_in_query, [&](Text word) { known.insert(word); });
    return known;
  }();
  return hosts.contains(host) || host.contains("google.co") || host.contains("search.yahoo");
}

}  // namespace trotter
