#!/bin/sh
# Stands in for a program that has a fault in one op.
exec grep -q negate "$1"
