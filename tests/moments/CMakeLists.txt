rloracle_test(moments moments cases)
