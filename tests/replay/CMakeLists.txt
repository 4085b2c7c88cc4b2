rloracle_test(replay judge cases)
