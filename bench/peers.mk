# Fetches, compiles and lints the peers. Run it in the repository's root.
CACHE := .cache/bench
PYTHON := $(CACHE)/python/bin/python

.PHONY: lint

lint: $(CACHE)/classes $(CACHE)/python
	$(PYTHON) -m pip install --quiet ruff==0.17.8 mypy==2.5.0
	$(PYTHON) -m ruff check bench/river
	$(PYTHON) -m ruff format --check bench/river
	$(PYTHON) -m mypy --config-file bench/river/pyproject.toml bench/river

$(CACHE)/jars: bench/jvm/pom.xml
	rm -rf $@ $@.part
	mvn --batch-mode --quiet --file $< -DoutputDirectory=$(CURDIR)/$@.part \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	mv $@.part $@

# The path check is off because MOA's manifest names jars that its clusterers do not need.
$(CACHE)/classes: $(CACHE)/jars $(wildcard bench/jvm/*.java)
	rm -rf $@ $@.part
	javac -Xlint:all,-path -Werror -cp '$(CACHE)/jars/*' -d $@.part bench/jvm/*.java
	mv $@.part $@

$(CACHE)/python: bench/river/requirements.txt
	rm -rf $@
	python3 -m venv $@ && $(PYTHON) -m pip install --quiet --requirement $< || { rm -rf $@; false; }
