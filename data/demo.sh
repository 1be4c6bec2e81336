#!/bin/bash
# Usage, from the top of the repository: data/demo.sh LAUNCHER PROGRAM OUTPUT_FOLDER
set -euo pipefail
launcher=$1 program=$2 out=$3

docmill() {
    echo
    echo "\$ $(basename "$launcher") -n 5 $program $*"
    "$launcher" -n 5 "$program" "$@" </dev/null
}

show() {
    echo
    echo "$1:"
    awk -F, '
        { sub(/\r$/, "") }
        NR == FNR {
            for (cell = 2; cell <= NF; cell++)
                if (length($cell) > width[cell]) width[cell] = length($cell)
            next
        }
        {
            printf "  %-42s", $1
            for (cell = 2; cell <= NF; cell++) printf "  %" width[cell] "s", $cell
            print ""
        }' "$1" "$1"
}

mkdir -p "$out"
docmill profile data/corpus -d data/terms.txt -o "$out/terms" --format csv --force
show "$out/terms/matrix.csv"

docmill profile data/corpus -d data/topics.yml -o "$out/topics" --format csv --force
show "$out/topics/matrix.csv"

docmill train data/labelled/train -o "$out/subjects.model" --force
docmill classify data/labelled/test -m "$out/subjects.model" -o "$out/subjects" --evaluate --force
show "$out/subjects/labels.csv"
