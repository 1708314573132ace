# What users' scripts call, with what must come out. The test runs it with `sh -ex`, beside this release's examples.
exits() { expected=$1; shift; status=0; "$@" || status=$?; [ "$status" = "$expected" ]; }
A=examples/air R=examples/route T=examples/trips O=examples/ocean

crossdock air check $A/manifest.txt $A/reply.fma
exits 1 crossdock air check --json $A/mistakes.txt
crossdock air fhl $A/manifest.dat --out fhl
diff -r fhl $A/fhl4
crossdock air fhl $A/manifest.csv --fhl-version 5 --out fhl5
cmp fhl5/020-41736520_RF26001.fhl $A/fhl5/020-41736520_RF26001.fhl
crossdock air check --layout $A/houses.yaml $A/houses.csv
crossdock layout show air >layout.yaml
crossdock convert $A/manifest.txt --layout layout.yaml --to jsonl | cmp - $A/manifest.jsonl

crossdock rules show woin >rules.yaml
exits 1 crossdock route $R/in/*.xml -c $R/crossdock.yaml --rules rules.yaml --out routed
diff -r routed $R/expected

crossdock trips render $T/trips-1.csv -c $T/crossdock.yaml | cmp - $T/expected/*1.txt

crossdock ocean reconcile $O/story/moves.csv $O/coarri/discharge.edi --schedules $O/story/schedules.csv \
    --plans $O/story/plans.csv --sites $O/story/sites.csv --as-of 2026-05-10 --out ocean
cmp ocean/otts.csv $O/coarri/expected/otts.csv

cat >terminal.yaml <<'END'
extends: moves
date_order: dmy
headers:
  container: {column: Cntr No, drop: "-"}
  move: {column: Activity, map: {LD: LOAD, DS: DISCHARGE}}
  time: {column: [Date, Time]}
  site: {column: Route, before: "/"}
  vessel: {column: Name, nth: 2}
  voyage: {column: Route, after: "/"}
  equipment_type: {column: Type, default: 40HIGH}
  empty: {value: "Y"}
  operator: {value: KEL}
skip_rows: {Cntr No: [Total]}
END
printf '%s\n' 'Cntr No;Activity;Date;Time;Route;Name;Name;Type' 'KELU-1000013;ld;03/04/2026;09:00;NLRTM/12E;x;ALBA;' \
    'Total;1;;;;;;' >terminal.csv
crossdock convert terminal.csv --layout terminal.yaml --to csv |
    grep '"KELU1000013","LOAD","03/04/2026 09:00","NLRTM","ALBA","12E","40HIGH","Y","KEL"'

echo example >secret
crossdock check -c servers.yaml
crossdock init new
crossdock check --connect -c new/crossdock.yaml

mkdir -p in/air
cp $A/mistakes.txt in/air
exits 1 crossdock run --json
crossdock status --json
crossdock find RF26011 --json
exits 1 crossdock find nothing-like-it
crossdock hospital list --flow manifests --json
crossdock hospital retry --flow manifests
exits 1 crossdock run
crossdock hospital discard --all
crossdock trips log --status FAILURE --json
crossdock pause orders
crossdock resume orders

echo "a long password" | crossdock user add ann --role operator --flow manifests --password-stdin
echo "another long one" | crossdock user passwd ann --password-stdin
crossdock user disable ann
crossdock user enable ann
crossdock user list | grep ann
crossdock token create erp --role partner --flow orders
crossdock token list | grep erp
crossdock token revoke erp

crossdock backup monday.db
crossdock restore monday.db
exits 2 crossdock status -c missing.yaml
