rloracle_test(search search solve cases)
