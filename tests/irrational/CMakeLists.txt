rloracle_test(irrational solve generate verify)
