rloracle_test(average generate verify)
