rloracle_test(search search solve)
