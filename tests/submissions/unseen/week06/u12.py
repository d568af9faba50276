#%% imports
import pandas as pd
import numpy as np
import matplotlib.pyplot as plt
from arch import arch_model
from statsmodels.tsa.stattools import acf
dat=pd.read_csv('C:/Users/student/OneDrive/uni/Returns.csv',index_col='date',parse_dates=True)

#%% 6.4
def fit_garch(ret,d='normal'):
    M=arch_model(ret*100,mean='Zero',dist=d).fit(disp='off')
    par=M.params.copy(); par['omega']=par['omega']/100/100
    return {'M':M,'parameters':par,'sigma':M.conditional_volatility/100,'z':M.resid/M.conditional_volatility}

#%% 6.5
garch_normal=fit_garch(dat.JPM)
persistence=garch_normal['parameters']['alpha[1]']+garch_normal['parameters']['beta[1]']

#%% 6.6
garch_t=fit_garch(dat.JPM,'t')
nu=garch_t['parameters']['nu']
comparison=pd.DataFrame([[g['M'].aic,g['M'].bic] for g in (garch_normal,garch_t)],columns=['AIC','BIC'],index=['Normal GARCH','Student-t GARCH'])

#%% 6.7
z=garch_normal['z']
print(z.kurt())

#%% ex1 ex2
gn=fit_garch(dat.AAPL)
gt=fit_garch(dat.AAPL,'t')
aapl_comparison=pd.DataFrame([[g['M'].aic,g['M'].bic] for g in (gn,gt)],columns=['AIC','BIC'],index=['Normal GARCH','Student-t GARCH'])
aapl_preferred='t'
aapl_alpha=gt['parameters']['alpha[1]']
aapl_beta=gt['parameters']['beta[1]']
aapl_persistence=aapl_alpha+aapl_beta
# Answer 6.ex2: vol is sticky, it takes many weeks to settle after a shock

#%% ex3
aapl_sigma=gt['sigma']
plt.figure();plt.plot(aapl_sigma,'b-',lw=.5);plt.show()
aapl_turbulent=('2017-03-01','2017-10-31')  # run-up to the new phone

#%% ex5
other_ticker='XOM'
go=fit_garch(dat[other_ticker])
other_persistence=go['parameters']['alpha']+go['parameters']['beta']
more_persistent='JPM'

#%% ex4
acf_squared_returns=acf(dat.JPM**2,nlags=20)
acf_squared_residuals=acf(z**2,nlags=20)
# Answer 6.ex4: the autocorrelation in the squares, ie volatility clusters

#%% ex7
decimal_parameters=arch_model(dat.JPM,mean='Zero',rescale=False).fit(disp='off').params
omega_factor=10000
loglik_shift=len(dat)*np.log(100)
# Answer 6.ex7: decimals make it stop at the first guess. only omega changes units
