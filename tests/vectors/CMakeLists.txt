rloracle_test(vectors vectors)
