rloracle_test(episodes judge cases solve)
