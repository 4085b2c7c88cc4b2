rloracle_test(golden generate verify)
