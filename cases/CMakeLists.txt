rloracle_library(cases USES board core io)

# Every JSON file below this folder is a case, named after the file and built into the program.
rloracle_embed(cases json DataCase data_cases.inc)
