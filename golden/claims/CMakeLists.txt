rloracle_library(claims USES core io rules solve iterative approximation cases)

# Every table below this folder is built into the program.
rloracle_embed(claims csv ClaimsTable claims_tables.inc)
