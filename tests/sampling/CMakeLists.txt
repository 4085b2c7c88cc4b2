rloracle_test(sampling sampling cases)
