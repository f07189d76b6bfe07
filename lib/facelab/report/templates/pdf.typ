#import "layout.typ": *
#show: report.with(
$if(abstract)$
  abstract: [
$abstract$
  ],
$endif$
)

$body$
