#import "layout.typ": *
#show: report.with(
  title: [#[]$title$],
$if(subtitle)$
  subtitle: [#[]$subtitle$],
$endif$
$if(abstract)$
  abstract: [
$abstract$
  ],
$endif$
)

$body$
