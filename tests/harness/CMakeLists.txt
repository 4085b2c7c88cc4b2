rloracle_test(harness harness)
