#!/bin/sh
# Maven takes seconds to start, so it runs only when the dependencies have changed.
set -eu
if ! cmp -s pom.xml target/fetched.xml; then
  rm -rf target
  mvn -q -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies -DoutputDirectory=target/lib
  cp pom.xml target/fetched.xml
fi
javac -J-XX:TieredStopAtLevel=1 -Xlint:all -cp 'target/lib/*' -d target/classes src/*.java
