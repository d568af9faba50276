# %%
# wk6, ran out of time for the last few
import os, warnings
os.chdir(r"C:\Users\student\Desktop\FM\week6")
warnings.filterwarnings("ignore")
from pandas import *
from pylab import plot, show, title, fill_between
from arch import arch_model as am
D = read_csv("Returns.csv")
D["date"] = to_datetime(D["date"])
# %%
def fit_garch(returns, dist):
    return am(returns, dist=dist).fit()
# %%
# that one had the wrong scale, redo
def fit_garch(returns, dist='normal', k=100):
    f = am(k*returns, mean='Zero', dist=dist).fit(update_freq=0, disp='off')
    P = dict(f.params); P['omega'] = P['omega']/k/k
    return {'parameters':P, 'sigma':f.conditional_volatility/k, 'z':f.std_resid, 'AIC':f.aic, 'BIC':f.bic}
# %%
garch_normal = fit_garch(D.JPM)
persistence = garch_normal['parameters']['beta[1]']
# %%
persistence += garch_normal['parameters']['alpha[1]']   # oops need both
assert persistence < 0.99, "very persistent"
garch_t = fit_garch(D.JPM,'studentst')
nu = garch_t['parameters']['nu']
comparison = DataFrame([garch_normal,garch_t], index=['normal garch','student t garch'])[['AIC','BIC']]
z = D.JPM.values/garch_t['sigma'].values
print(comparison, z.std())
# %% ex 1-3
A1 = fit_garch(D.AAPL); A2 = fit_garch(D.AAPL,'t')
aapl_comparison = DataFrame([A1,A2], index=comparison.index)[['AIC','BIC']].round(2)
aapl_preferred = 't'
aapl_alpha = round(A1['parameters']['alpha[1]'],4)
aapl_beta = round(A1['parameters']['beta[1]'],4)
aapl_persistence = round(A1['parameters']['alpha[1]']+A1['parameters']['beta[1]'],4)
# Answer 6.ex2: once apple gets jumpy it stays jumpy for ages
# %%
aapl_sigma = list(A2['sigma'])
plot(D.date, D.AAPL, '.', ms=1, c='grey'); plot(D.date, aapl_sigma, 'r'); title('aapl'); show()
aapl_turbulent = (Timestamp(2008,10,1), Timestamp(2008,11,28))
